# Never built: it puts the source in compile_commands.json, for the linter. `./run fuzz` builds it.
add_library(hinge_fuzz OBJECT EXCLUDE_FROM_ALL targets.cpp)
target_link_libraries(hinge_fuzz PRIVATE hinge::hinge)
target_compile_options(hinge_fuzz PRIVATE ${HINGE_WARNINGS})
