# `lanec check` as a user calls it.
add_test(NAME check/pytest COMMAND python3 -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_LIST_DIR})
set_tests_properties(check/pytest PROPERTIES ENVIRONMENT "LANEC=$<TARGET_FILE:lanec>;PYTHONDONTWRITEBYTECODE=1")
set_property(TEST check/pytest APPEND PROPERTY ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools")
