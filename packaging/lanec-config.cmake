include(${CMAKE_CURRENT_LIST_DIR}/lanec-targets.cmake)
