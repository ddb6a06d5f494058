# It only compiles, so it covers instruction sets that this machine may not have.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT MSVC)
  add_test(NAME vector_code
           COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/check" "${CMAKE_CXX_COMPILER}")
  set_tests_properties(vector_code PROPERTIES LABELS plain)
else()
  hinge_skip_test(vector_code "it reads x86-64 assembly")
endif()

# Never built: it puts the source in compile_commands.json, for the linter.
add_library(hinge_vector_code OBJECT EXCLUDE_FROM_ALL comparisons.cpp)
target_link_libraries(hinge_vector_code PRIVATE hinge::hinge)
