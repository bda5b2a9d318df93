# Build-time generators. Each adds its output, which stays in the build folder, to generated_sources.
set(generated_sources)
