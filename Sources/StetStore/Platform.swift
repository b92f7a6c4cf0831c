// The module's only platform import.
#if canImport(Darwin)
  @_exported import Darwin
#else
  @_exported import Glibc
#endif
