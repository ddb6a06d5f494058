# The three programs share one unit, so that the headers are read once.
add_library(hinge_libsvm_programs STATIC predict.cpp programs.cpp scale.cpp train.cpp)
target_link_libraries(hinge_libsvm_programs PUBLIC hinge::compiled)
target_compile_options(hinge_libsvm_programs PRIVATE ${HINGE_WARNINGS})
set_target_properties(hinge_libsvm_programs PROPERTIES UNITY_BUILD ON)

foreach(verb train predict scale)
  hinge_add_program(svm-${verb} main.cpp)
  target_compile_definitions(svm-${verb} PRIVATE HINGE_PROGRAM=${verb}_program)
  target_link_libraries(svm-${verb} PRIVATE hinge_libsvm_programs)
endforeach()

# Off the PATH, so that they do not shadow LIBSVM's unasked.
if(HINGE_INSTALL)
  install(TARGETS svm-train svm-predict svm-scale
          DESTINATION "${CMAKE_INSTALL_LIBEXECDIR}/hinge" COMPONENT programs)
endif()
