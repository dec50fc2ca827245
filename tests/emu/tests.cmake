# The command line of lanec run.
add_test(NAME emu/pytest COMMAND python3 -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_LIST_DIR})
set_tests_properties(emu/pytest PROPERTIES ENVIRONMENT "LANEC=$<TARGET_FILE:lanec>;PYTHONDONTWRITEBYTECODE=1")
