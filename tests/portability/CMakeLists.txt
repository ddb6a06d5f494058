# Never built: it puts the source in compile_commands.json, for the linter. `./run matrix` builds it.
add_library(hinge_portability OBJECT EXCLUDE_FROM_ALL main.cpp)
target_include_directories(hinge_portability PRIVATE ..)
target_link_libraries(hinge_portability PRIVATE hinge::hinge)
target_compile_options(hinge_portability PRIVATE ${HINGE_WARNINGS})
