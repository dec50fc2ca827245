# A quick slice of the search for wrong code.
add_test(NAME search/slice COMMAND python3 ${CMAKE_CURRENT_LIST_DIR}/search.py --lanec $<TARGET_FILE:lanec> --count 150
                                   --reduce 0 --findings ${CMAKE_BINARY_DIR}/findings)
add_test(NAME search/loops COMMAND python3 ${CMAKE_CURRENT_LIST_DIR}/search.py --lanec $<TARGET_FILE:lanec> --kind loops
                                   --count 100 --reduce 0 --findings ${CMAKE_BINARY_DIR}/findings)
file(GLOB past_findings CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/findings/*.ll)
add_test(NAME search/findings COMMAND python3 ${CMAKE_CURRENT_LIST_DIR}/search.py --lanec $<TARGET_FILE:lanec>
                                      --replay ${past_findings})
