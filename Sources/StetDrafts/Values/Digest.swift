/// A number that is the same in every process, and differs between two runs of bytes all but certainly.
/// It is FNV-1a, and part of the formats of the history and of remembered exports. It tells changes
/// apart, and hides nothing from someone who can guess the bytes.
package struct Digest {
  package private(set) var value: UInt64 = 0xCBF2_9CE4_8422_2325

  package init() {}

  package init(of bytes: some Sequence<UInt8>) {
    for byte in bytes { add(byte) }
  }

  @inline(__always) package mutating func add(_ byte: UInt8) {
    value = (value ^ UInt64(byte)) &* 0x100_0000_01B3
  }

  package mutating func add(_ bytes: UnsafeBufferPointer<UInt8>) {
    var digest = self
    for byte in bytes { digest.add(byte) }
    self = digest
  }

  package mutating func add(_ number: UInt64) {
    for shift in stride(from: 0, to: 64, by: 8) { add(UInt8(truncatingIfNeeded: number >> shift)) }
  }
}

extension Record {
  package var digest: Int64 { Int64(bitPattern: Digest(of: bytes).value) }
}

extension Cell {
  /// An unsaved key has the digest of its name, which is how a file spells it.
  package var digest: UInt64 {
    var digest = Digest()
    switch self {
    case .null: break
    case .integer(let number):
      digest.add(1 as UInt8)
      digest.add(UInt64(bitPattern: number))
    case .real(let number):
      digest.add(3 as UInt8)
      digest.add(number.bitPattern)
    case .text(let bytes):
      digest.add(4 as UInt8)
      digest.add(bytes)
    case .blob(let bytes):
      digest.add(5 as UInt8)
      digest.add(bytes)
    case .unsavedKey(let number): return Value(UnsavedName.of(number)).withCell(\.digest)
    }
    return digest.value
  }
}
