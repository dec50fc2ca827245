# The instruction tables become C during the build.
