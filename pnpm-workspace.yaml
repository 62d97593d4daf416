packages:
  - packages/*
  - tools
