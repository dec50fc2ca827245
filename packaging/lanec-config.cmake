include(${CMAKE_CURRENT_LIST_DIR}/lanec-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/lanec-code-object.cmake)
