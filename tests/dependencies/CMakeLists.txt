# hinge's own build with each optional dependency hidden from it, and with all of them hidden.
foreach(absent mpi openmp CLI11 fmt nlohmann_json Catch2 libraries everything)
  add_test(NAME without.${absent}
           COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/without" ${absent} "${CMAKE_CXX_COMPILER}")
  set_tests_properties(without.${absent} PROPERTIES LABELS plain
    ENVIRONMENT "CMAKE_GENERATOR=${CMAKE_GENERATOR};Eigen3_DIR=${Eigen3_DIR}")
endforeach()
