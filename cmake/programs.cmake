# How hinge's own programs and tests are built. None of this reaches a consumer's targets.

if(NOT MSVC)
  file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/warnings.txt" HINGE_WARNINGS)
  if(HINGE_WARNINGS_AS_ERRORS)
    list(APPEND HINGE_WARNINGS -Werror)
  endif()
endif()

target_compile_options(hinge_compiled PRIVATE ${HINGE_WARNINGS})

# hinge_add_executable(<target> <source>...) builds bin/<target>. Its sources are compiled as one
# unit, so that the solver is compiled once; their file-local names must therefore differ.
function(hinge_add_executable target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE hinge::hinge)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  if(ARGC GREATER 2)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
  target_compile_options(${target} PRIVATE ${HINGE_WARNINGS})
endfunction()

# A program for users, as against a test or a teaching example: the target hinge_programs builds it.
add_custom_target(hinge_programs)
function(hinge_add_program target)
  hinge_add_executable(${target} ${ARGN})
  add_dependencies(hinge_programs ${target})
endfunction()

function(hinge_add_subdirectory_if_present folder)
  file(GLOB present CONFIGURE_DEPENDS "${folder}/CMakeLists.txt")
  if(present)
    add_subdirectory(${folder})
  endif()
endfunction()
