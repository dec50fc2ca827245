# The generator is no part of the library.
foreach(part link properties read rules signature)
    target_sources(isa_generator_test PRIVATE src/isa/generator/${part}.c)
endforeach()
