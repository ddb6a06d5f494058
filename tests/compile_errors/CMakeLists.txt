if(NOT MSVC)
  add_test(NAME compile_errors
           COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/check" "${CMAKE_CXX_COMPILER}"
                   "$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>")
else()
  hinge_skip_test(compile_errors "it reads the messages of GCC and Clang")
endif()
