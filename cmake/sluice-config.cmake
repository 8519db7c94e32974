# Read by find_package(sluice). It defines the target sluice::sluice, which has no dependencies.
include("${CMAKE_CURRENT_LIST_DIR}/sluice-targets.cmake")
