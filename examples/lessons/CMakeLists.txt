# Each lesson is a whole program. So that the library is compiled once for them all, they are built
# as one, each under a name of its own: `bin/lessons square` runs square.cpp. Its test looks for the
# text given here.
function(hinge_add_lesson name expected)
  string(APPEND lesson_sources "#define main ${name}_lesson  // NOLINT\n"
    "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp\"\n#undef main\n")
  string(APPEND lesson_calls "  if (name == \"${name}\") return ${name}_lesson();\n")
  set(lesson_sources "${lesson_sources}" PARENT_SCOPE)
  set(lesson_calls "${lesson_calls}" PARENT_SCOPE)
  set(lessons ${lessons} ${name} PARENT_SCOPE)
  add_test(NAME example.${name} COMMAND lessons ${name})
  set_tests_properties(example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

hinge_add_lesson(square "band is 2 wide.*class 1, at distance 3")
hinge_add_lesson(soft_margin "not separable.*2.63732 wide, with 11.*1.2659 wide, with 7")
hinge_add_lesson(nu "8 margin errors <= 9 <= 11.*12 margin errors <= 13 <= 14.*raise nu")
hinge_add_lesson(kernel_trick "no line.*4.33333 by the map and 4.33333 by.*true.*false")
hinge_add_lesson(perceptron "converged.* and 0.970143 from the SVM")  # 4 / sqrt(17)
hinge_add_lesson(many_classes "6 machines [^\n]* north.*4 machines [^\n]* north.*P.west")
hinge_add_lesson(tuning "default parameters: 7.*Scaled and tuned: 9[5-9]")
hinge_add_lesson(rational_quadratic "400 of 400.*in class 1.*another kernel")
hinge_add_lesson(string_kernel "passes.*throwing looks English.*castello looks Italian")

list(JOIN lessons " | " lesson_names)
configure_file(lessons.cpp.in lessons.cpp @ONLY)
hinge_add_executable(lessons "${CMAKE_CURRENT_BINARY_DIR}/lessons.cpp")
target_link_libraries(lessons PRIVATE hinge::compiled)
