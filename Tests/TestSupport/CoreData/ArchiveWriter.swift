import CStetZlib

/// An object to write into a keyed archive. Objects may refer to each other in cycles.
package final class Archived {
  package enum Member {
    case integer(Int64)
    case real(Double)
    case flag(Bool)
    case text(String)
    case data([UInt8])
    case object(Archived)
    /// The bare array inside a collection.
    case list([Archived])
  }

  package let className: String
  package var members: [String: Member]

  package init(_ className: String, _ members: [String: Member] = [:]) {
    self.className = className
    self.members = members
  }

  package static func array(_ objects: [Archived]) -> Member {
    .object(Archived("NSArray", ["NS.objects": .list(objects)]))
  }

  package func with(_ key: String, _ member: Member) -> Archived {
    members[key] = member
    return self
  }

  /// A keyed archive with this object at its root, as a binary property list.
  package var archive: [UInt8] { ArchiveWriter().archive(root: self) }
}

private final class ArchiveWriter {
  private var items: [[UInt8]] = []
  /// The item behind each UID.
  private var objects: [Int] = []
  private var uids: [ObjectIdentifier: Int] = [:]

  func archive(root: Archived) -> [UInt8] {
    objects = [text("$null")]
    let top = dictionary(["root": reference(to: root)])
    let all = add(header(0xA0, count: objects.count) + objects.flatMap { bigEndian($0, width: 4) })
    let file = dictionary(["$archiver": text("NSKeyedArchiver"), "$objects": all, "$top": top])

    var bytes = Array("bplist00".utf8)
    var offsets: [UInt8] = []
    for item in items {
      offsets += bigEndian(bytes.count, width: 4)
      bytes += item
    }
    let trailer = [items.count, file, bytes.count].flatMap { bigEndian($0, width: 8) }
    return bytes + offsets + [0, 0, 0, 0, 0, 0, 4, 4] + trailer
  }

  private func reference(to object: Archived) -> Int {
    if let known = uids[ObjectIdentifier(object)] { return uid(known) }
    let slot = objects.count
    uids[ObjectIdentifier(object)] = slot
    objects.append(0)
    var members = ["$class": boxed(dictionary(["$classname": text(object.className)]))]
    for (key, member) in object.members.sorted(by: { $0.key < $1.key }) {
      members[key] = item(for: member)
    }
    objects[slot] = dictionary(members)
    return uid(slot)
  }

  private func item(for member: Archived.Member) -> Int {
    switch member {
    case .integer(let number): add([0x13] + bigEndian(number, width: 8))
    case .real(let number): add([0x23] + bigEndian(number.bitPattern, width: 8))
    case .flag(let flag): add([flag ? 0x09 : 0x08])
    case .text(let string): boxed(text(string))
    case .data(let bytes): add(header(0x40, count: bytes.count) + bytes)
    case .object(let object): reference(to: object)
    case .list(let list):
      add(header(0xA0, count: list.count) + list.flatMap { bigEndian(reference(to: $0), width: 4) })
    }
  }

  private func boxed(_ item: Int) -> Int {
    objects.append(item)
    return uid(objects.count - 1)
  }

  private func uid(_ number: Int) -> Int { add([0x83] + bigEndian(number, width: 4)) }

  private func text(_ string: String) -> Int {
    if string.allSatisfy(\.isASCII) {
      return add(header(0x50, count: string.utf8.count) + string.utf8)
    }
    return add(
      header(0x60, count: string.utf16.count) + string.utf16.flatMap { bigEndian($0, width: 2) })
  }

  private func dictionary(_ members: [String: Int]) -> Int {
    let entries = members.sorted { $0.key < $1.key }
    let references = entries.map { text($0.key) } + entries.map(\.value)
    return add(header(0xD0, count: entries.count) + references.flatMap { bigEndian($0, width: 4) })
  }

  private func add(_ item: [UInt8]) -> Int {
    items.append(item)
    return items.count - 1
  }

  private func header(_ marker: UInt8, count: Int) -> [UInt8] {
    count < 15 ? [marker | UInt8(count)] : [marker | 15, 0x12] + bigEndian(count, width: 4)
  }

  private func bigEndian(_ number: some FixedWidthInteger, width: Int) -> [UInt8] {
    withUnsafeBytes(of: number.bigEndian) { Array($0.suffix(width)) }
  }
}

extension [UInt8] {
  /// Raw DEFLATE: a zlib stream without its two-byte header and four-byte checksum.
  package var deflated: [UInt8] {
    var size = compressBound(uLong(count))
    var stream = [UInt8](repeating: 0, count: Int(size))
    compress(&stream, &size, self, uLong(count))
    return Array(stream[2..<Int(size) - 4])
  }
}
