if(TARGET hinge_cli AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_test(NAME limits COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/programs" "${PROJECT_BINARY_DIR}/bin")
  set_tests_properties(limits PROPERTIES LABELS plain TIMEOUT 300)
endif()
