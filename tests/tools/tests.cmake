# The program, against LLVM's tools.
add_test(NAME tools/pytest COMMAND python3 -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_LIST_DIR})
set_tests_properties(tools/pytest PROPERTIES ENVIRONMENT "LANEC=$<TARGET_FILE:lanec>;PYTHONDONTWRITEBYTECODE=1")
set_property(TEST tools/pytest APPEND PROPERTY ENVIRONMENT "LANEC_SANITIZE=${LANEC_SANITIZE}")
