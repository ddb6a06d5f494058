add_subdirectory(lessons)
add_subdirectory(programs)
