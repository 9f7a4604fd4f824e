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
  # Later versions need Node 22.
  light-my-request: 6.6.0
