// Values are read and shown below this module, and most of its files need that.
@_exported import StetStore

// The module's only platform import.
#if canImport(Darwin)
  @_exported import Darwin
#else
  @_exported import Glibc
#endif
