if(NOT TARGET hinge::mpi OR NOT MPIEXEC_EXECUTABLE)
  hinge_skip_test(mpi "MPI was not found, or is turned off")
  return()
endif()

hinge_add_executable(hinge_test_mpi ranks.cpp)
target_link_libraries(hinge_test_mpi PRIVATE hinge::compiled hinge_test_support hinge::mpi)
set_target_properties(hinge_test_mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

function(hinge_add_mpi_test name ranks)
  add_test(NAME mpi.${name}
           COMMAND bash "${PROJECT_SOURCE_DIR}/cmake/local_ranks" "${MPIEXEC_EXECUTABLE}" ${ranks} ${ARGN})
  set_tests_properties(mpi.${name} PROPERTIES TIMEOUT 300)  # a fault here is often a hang
endfunction()

hinge_add_mpi_test(1 1 $<TARGET_FILE:hinge_test_mpi> ~[several]~[large])
foreach(ranks 2 5)
  hinge_add_mpi_test(${ranks} ${ranks} $<TARGET_FILE:hinge_test_mpi>)
endforeach()
cmake_host_system_information(RESULT megabytes QUERY TOTAL_PHYSICAL_MEMORY)
if(megabytes GREATER 7000)  # it holds 2 GB on each rank
  hinge_add_mpi_test(large 2 $<TARGET_FILE:hinge_test_mpi> [large])
else()
  hinge_skip_test(mpi.large "it needs 7 GB of memory")
endif()

if(TARGET hinge_cli)
  add_test(NAME mpi.program
           COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/program" "${MPIEXEC_EXECUTABLE}" $<TARGET_FILE:hinge_cli>)
  set_tests_properties(mpi.program PROPERTIES TIMEOUT 300)
else()
  hinge_skip_test(mpi.program "the hinge program is not built")
endif()
