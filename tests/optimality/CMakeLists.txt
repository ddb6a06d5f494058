file(GLOB sources CONFIGURE_DEPENDS *.cpp)
hinge_add_tests(optimality ${sources})

# With LIBSVM at hand, the random problems also check that it solves none of those refused.
find_path(HINGE_LIBSVM_INCLUDE_DIR svm.h PATH_SUFFIXES libsvm)
find_library(HINGE_LIBSVM_LIBRARY svm)
if(UNIX AND HINGE_LIBSVM_INCLUDE_DIR AND HINGE_LIBSVM_LIBRARY)
  target_compile_definitions(hinge_test_optimality PRIVATE HINGE_TEST_WITH_LIBSVM)
  target_include_directories(hinge_test_optimality SYSTEM PRIVATE "${HINGE_LIBSVM_INCLUDE_DIR}")
  target_link_libraries(hinge_test_optimality PRIVATE "${HINGE_LIBSVM_LIBRARY}")
endif()
