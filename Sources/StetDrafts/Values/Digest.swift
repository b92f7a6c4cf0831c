extension Record {
  /// A number that is the same in every process, and differs between records all but certainly. It is
  /// FNV-1a, and part of the history's format.
  package var digest: Int64 {
    let hash = bytes.reduce(0xCBF2_9CE4_8422_2325 as UInt64) { hash, byte in
      (hash ^ UInt64(byte)) &* 0x100_0000_01B3
    }
    return Int64(bitPattern: hash)
  }
}
