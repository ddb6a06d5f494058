# What using hinge takes. The source tree and the installed package share this file, so that both
# find their dependencies with the consumer's compiler.

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "hinge needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a newer compiler.")
endif()

# Asking find_package for 3.4 would reject 5.x, and a range would reject 3.4.0, so compare after.
function(hinge_find_eigen)
  if(TARGET Eigen3::Eigen)
    return()
  endif()
  find_package(Eigen3 QUIET NO_MODULE)
  if(Eigen3_FOUND AND Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "hinge needs Eigen 3.4 or later, but ${Eigen3_DIR} has ${Eigen3_VERSION}. "
                        "Set Eigen3_DIR to a newer one.")
  endif()
endfunction()

# BUILD_INTERFACE keeps these out of the exported target, which gets its own when it is imported.
function(hinge_link_dependencies target)
  target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:Eigen3::Eigen>)
  if(NOT HINGE_USE_OPENMP)
    target_compile_definitions(${target} INTERFACE $<BUILD_INTERFACE:HINGE_NO_OPENMP>)
    return()
  endif()
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:OpenMP::OpenMP_CXX>)
  else()
    message(STATUS "hinge: OpenMP was not found, so training will use one thread")
  endif()
endfunction()

# The consumer's build compiles the one source file, once, and only if some target needs it. The
# argument GLOBAL shows the target to a parent project.
function(hinge_add_compiled_target include_dir)
  if(NOT TARGET hinge_compiled)
    add_library(hinge_compiled STATIC EXCLUDE_FROM_ALL "${include_dir}/hinge/compiled.cpp")
    target_link_libraries(hinge_compiled PRIVATE hinge::hinge)
    # It imports no module, and scanning for one would ask Clang's users for another program.
    set_target_properties(hinge_compiled PROPERTIES
      POSITION_INDEPENDENT_CODE ON CXX_SCAN_FOR_MODULES OFF)
  endif()
  # Imported, so that a consumer can export targets of its own that link to it.
  add_library(hinge::compiled INTERFACE IMPORTED ${ARGN})
  target_link_libraries(hinge::compiled INTERFACE hinge::hinge hinge_compiled)
  target_compile_definitions(hinge::compiled INTERFACE HINGE_COMPILED)
endfunction()

# hinge uses only the C interface of MPI.
function(hinge_add_mpi_target)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  find_package(Threads QUIET)
  if(NOT MPI_CXX_FOUND)  # FindMPI defines its target even when it finds nothing.
    message(STATUS "hinge: MPI was not found, so there is no target hinge::mpi")
    return()
  endif()
  add_library(hinge::mpi INTERFACE IMPORTED ${ARGN})
  target_link_libraries(hinge::mpi INTERFACE hinge::hinge MPI::MPI_CXX Threads::Threads)
endfunction()

function(hinge_mention_missing_build_type)
  if(CMAKE_BUILD_TYPE OR CMAKE_CONFIGURATION_TYPES OR CMAKE_CXX_FLAGS MATCHES "[-/]O"
     OR HINGE_MENTIONED_BUILD_TYPE)
    return()
  endif()
  message(NOTICE "hinge: no build type is set, so the code is not optimised and trains many times "
                 "slower. Configure with -DCMAKE_BUILD_TYPE=Release.")
  set(HINGE_MENTIONED_BUILD_TYPE ON CACHE INTERNAL "")
endfunction()
