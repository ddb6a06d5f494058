hinge_add_executable(stopping stopping.cpp)
target_link_libraries(stopping PRIVATE hinge::compiled)
set_target_properties(stopping PROPERTIES EXCLUDE_FROM_ALL ON)

# Only bench/cluster builds it.
if(TARGET hinge::mpi)
  hinge_add_executable(ranks ranks.cpp)
  target_link_libraries(ranks PRIVATE hinge::mpi)
  set_target_properties(ranks PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# The two sides are separate programs, so that the peers' libraries never enter hinge's process.
# Only the benchmark builds them.
find_package(nlohmann_json QUIET)
if(NOT nlohmann_json_FOUND OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

# hinge_add_worker(<name> <library>...) links to those libraries, and not to hinge unless named.
function(hinge_add_worker name)
  hinge_add_executable(${name} ${name}.cpp allocations.cpp)
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON LINK_LIBRARIES "${ARGN}")
  target_link_libraries(${name} PRIVATE nlohmann_json::nlohmann_json)
  target_compile_features(${name} PRIVATE cxx_std_23)
endfunction()

hinge_add_worker(hinge_worker hinge::hinge)

find_path(HINGE_LIBSVM_INCLUDE_DIR svm.h PATH_SUFFIXES libsvm)
find_library(HINGE_LIBSVM_LIBRARY svm)
find_library(HINGE_LIBLINEAR_LIBRARY linear)
if(HINGE_LIBSVM_INCLUDE_DIR AND HINGE_LIBSVM_LIBRARY AND HINGE_LIBLINEAR_LIBRARY)
  hinge_add_worker(libsvm_worker "${HINGE_LIBSVM_LIBRARY}" "${HINGE_LIBLINEAR_LIBRARY}")
  target_include_directories(libsvm_worker SYSTEM PRIVATE "${HINGE_LIBSVM_INCLUDE_DIR}")
endif()
