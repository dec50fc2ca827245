target_link_libraries(lower_fixtures INTERFACE mpfr gmp m)
