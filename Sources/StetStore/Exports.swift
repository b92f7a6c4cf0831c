// Programs that import this module have always seen these too.
@_exported import StetEngine

@_exported import struct StetHistory.LogEntry

#if canImport(Darwin)
  @_exported import Darwin
#else
  @_exported import Glibc
#endif
