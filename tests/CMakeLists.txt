# hinge_skip_test(<name> <reason>) stands for tests that cannot be built, so that they show as skipped.
function(hinge_skip_test name reason)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "SKIPPED: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
endfunction()

find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  message(STATUS "hinge: the tests are left out: they need Catch2")
  hinge_skip_test(all "Catch2 was not found")
  return()
endif()
include(Catch)
find_package(Threads REQUIRED)

add_library(hinge_test_support STATIC support/files.cpp support/main.cpp support/program.cpp)
target_include_directories(hinge_test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_features(hinge_test_support PUBLIC cxx_std_23)
target_compile_options(hinge_test_support PRIVATE ${HINGE_WARNINGS})
target_compile_definitions(hinge_test_support PRIVATE
  HINGE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HINGE_PROGRAM_DIR="${PROJECT_BINARY_DIR}/bin")
target_link_libraries(hinge_test_support PUBLIC Catch2::Catch2 Threads::Threads)

# hinge_add_tests(<name> <source>...) builds tests/hinge_test_<name> and registers each of its cases
# with CTest. Cases tagged [isa] run again with the instruction set capped.
function(hinge_add_tests name)
  set(target hinge_test_${name})
  hinge_add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE hinge::compiled hinge_test_support)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  catch_discover_tests(${target} TEST_PREFIX "${name}: " PROPERTIES SKIP_RETURN_CODE 4)
  foreach(source IN LISTS ARGN)
    file(STRINGS "${source}" tagged REGEX "\\[isa\\]")
    if(tagged)
      foreach(isa baseline avx2)
        add_test(NAME ${name}.${isa} COMMAND ${target} [isa])
        set_tests_properties(${name}.${isa} PROPERTIES ENVIRONMENT HINGE_ISA=${isa})
      endforeach()
      break()
    endif()
  endforeach()
endfunction()

# The label `plain` marks tests that take no sanitizer, which `./run matrix` leaves out.
# Each folder is one test program, unless its own CMakeLists.txt says otherwise.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *)
list(REMOVE_ITEM folders CMakeLists.txt inputs support)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources AND NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    hinge_add_tests(${folder} ${sources})
  endif()
  hinge_add_subdirectory_if_present(${folder})
endforeach()
