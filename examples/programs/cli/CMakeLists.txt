# Pictures, for the hinge program and the demo.
file(GLOB drawing CONFIGURE_DEPENDS draw/*.cpp)
add_library(hinge_drawing STATIC text.cpp ${drawing})
set_target_properties(hinge_drawing PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(hinge_drawing PUBLIC . PRIVATE "${HINGE_UTF8PROC_INCLUDE_DIR}")
target_link_libraries(hinge_drawing PUBLIC hinge::hinge fmt::fmt PRIVATE "${HINGE_UTF8PROC_LIBRARY}")
target_compile_options(hinge_drawing PRIVATE ${HINGE_WARNINGS})

file(GLOB tables CONFIGURE_DEPENDS table/*.cpp)
file(GLOB commands CONFIGURE_DEPENDS *.cpp commands/*.cpp)
list(FILTER commands EXCLUDE REGEX "/(arguments|text)\\.cpp$")
hinge_add_program(hinge_cli arguments.cpp ${tables} ${commands})
target_include_directories(hinge_cli PRIVATE "${HINGE_CSV_INCLUDE_DIR}")
target_link_libraries(hinge_cli PRIVATE
  hinge::compiled hinge_drawing CLI11::CLI11 nlohmann_json::nlohmann_json "${HINGE_CSV_LIBRARY}")
target_compile_definitions(hinge_cli PRIVATE HINGE_VERSION="${PROJECT_VERSION}")
if(TARGET hinge::mpi)
  target_link_libraries(hinge_cli PRIVATE hinge::mpi)
  target_compile_definitions(hinge_cli PRIVATE HINGE_WITH_MPI)
endif()

# Three units, which compile side by side: CLI11, the table reader, and all that uses the solver.
set_target_properties(hinge_cli PROPERTIES OUTPUT_NAME hinge UNITY_BUILD_MODE GROUP)
set_source_files_properties(${tables} PROPERTIES UNITY_GROUP tables)
set_source_files_properties(${commands} PROPERTIES UNITY_GROUP commands)

if(HINGE_INSTALL)
  install(TARGETS hinge_cli COMPONENT programs)
endif()
