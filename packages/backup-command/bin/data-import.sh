#!/bin/sh
# Package managers install this as a link.
script=$0
while [ -h "$script" ]; do
  target=$(readlink "$script")
  case $target in
    /*) script=$target ;;
    *) script=$(dirname "$script")/$target ;;
  esac
done
exec node "$(dirname "$script")/../dist/bundle/main.cjs" import "$@"
