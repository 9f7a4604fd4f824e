packages:
  - packages/*
  - apps/*

engineStrict: true

# Every native module that we use ships prebuilt, so no dependency needs its install script.
ignoredBuiltDependencies:
  - cpu-features
  - esbuild
  - koffi
  - node-pty
  - ssh2

overrides:
  # Fastify needs it, and later versions need Node 22. Overrides do not reach users, so the manifests pin it too.
  light-my-request: 6.6.0
