# The program, on input that is too large, mistaken or oddly spelt.
add_test(NAME limits/pytest COMMAND python3 -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_LIST_DIR})
set_tests_properties(limits/pytest PROPERTIES ENVIRONMENT "LANEC=$<TARGET_FILE:lanec>;PYTHONDONTWRITEBYTECODE=1")
set_property(TEST limits/pytest APPEND PROPERTY ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools")
