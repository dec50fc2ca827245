# Triton's kernels in the emulator, against NumPy.
add_test(NAME triton/pytest COMMAND python3 -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_LIST_DIR})
set_tests_properties(triton/pytest PROPERTIES ENVIRONMENT "LANEC=$<TARGET_FILE:lanec>;PYTHONDONTWRITEBYTECODE=1")
