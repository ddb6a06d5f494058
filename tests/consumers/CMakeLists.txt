# Each way of vendoring hinge, tried from a separate project outside the checkout.
foreach(way fetch_content add_subdirectory install archive compiler)
  add_test(NAME consumer.${way}
           COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/try" ${way} "${CMAKE_CXX_COMPILER}"
                   "$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>")
  set_tests_properties(consumer.${way} PROPERTIES LABELS plain
    ENVIRONMENT "CMAKE_GENERATOR=${CMAKE_GENERATOR};Eigen3_DIR=${Eigen3_DIR}")
endforeach()

# Never built: it puts the project's sources in compile_commands.json, for the linter.
hinge_add_executable(hinge_consumer project/main.cpp project/margins.cpp)
set_target_properties(hinge_consumer PROPERTIES EXCLUDE_FROM_ALL ON)
