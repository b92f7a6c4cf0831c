import StetDrafts
import StetEngine
import StetExchange

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Where output goes.
package protocol OutputSink: AnyObject {
  /// Takes as many bytes as it can without keeping the caller waiting, and says how many.
  func offer(_ bytes: UnsafeBufferPointer<UInt8>) throws -> Int
  /// The same, for results that a person should see before a slow command ends.
  func offerEarly(_ bytes: UnsafeBufferPointer<UInt8>) throws -> Int

  /// Takes all the bytes, however long that takes.
  func write(_ bytes: UnsafeBufferPointer<UInt8>) throws
  /// Gets ready for a long output, and says how many bytes to offer at a time, if it cares.
  func makeRoom() -> Int?
}

extension OutputSink {
  package func makeRoom() -> Int? { nil }

  package func offerEarly(_ bytes: UnsafeBufferPointer<UInt8>) throws -> Int { try offer(bytes) }
}

/// The reader wants no more, or there is no room for it.
package struct OutputClosed: Error, CustomStringConvertible {
  package let description: String

  package init(cause: String) {
    description = "the output cannot be written (\(cause)); nothing more is run"
  }
}

/// Buffered output that never makes a command wait for its reader, since a command holds a read
/// lock. What the reader cannot take yet goes to a temporary file until `flush()`.
package final class Output {
  package var sink: any OutputSink {
    didSet { limit = Self.blockSize }
  }
  /// Checked access would cost a thirtieth of a listing.
  @exclusivity(unchecked) var bytes: [UInt8] = []
  private var spool: Int32?
  private var limit: Int = Output.blockSize
  /// Half of what a pipe holds, so that a block fits while the reader is busy with the last.
  private static let blockSize: Int = 32 << 10

  package init(to sink: any OutputSink) {
    self.sink = sink
  }

  deinit { closeSpool() }

  var hasBacklog: Bool { spool != nil }

  /// Call after adding a line to `bytes`.
  @inline(__always) func endLine() throws {
    bytes.append(UInt8(ascii: "\n"))
    if bytes.count >= Self.blockSize && bytes.count >= limit { try passOn() }
  }

  /// Hands over what the reader will take now.
  func offerEarly() throws {
    guard spool == nil, !bytes.isEmpty else { return }
    bytes.removeFirst(try bytes.withUnsafeBufferPointer(sink.offerEarly))
  }

  private func passOn() throws {
    defer { bytes.removeAll(keepingCapacity: true) }
    try Interruption.check()
    if limit == Self.blockSize, let size = sink.makeRoom() { limit = size }
    try bytes.withUnsafeBufferPointer { block in
      let taken = spool == nil ? try sink.offer(block) : 0
      guard taken < block.count else { return }
      let file = try spool ?? TemporaryFiles.unnamedFile()
      spool = file
      guard writeAll(block.part(taken..<block.count), to: file) else {
        throw Refusal(.spoolFull(error: systemError))
      }
    }
  }

  /// May wait for the reader, so no transaction must be open.
  func flush() throws {
    defer { discard() }
    if let spool {
      lseek(spool, 0, SEEK_SET)
      var block = [UInt8](repeating: 0, count: Self.blockSize)
      while case let count = read(spool, &block, block.count), count > 0 {
        try Interruption.check()
        try block.withUnsafeBufferPointer { try sink.write($0.part(0..<count)) }
      }
    }
    if !bytes.isEmpty { try bytes.withUnsafeBufferPointer(sink.write) }
  }

  func discard() {
    bytes.removeAll(keepingCapacity: true)
    closeSpool()
  }

  private func closeSpool() {
    if let spool { close(spool) }
    spool = nil
  }
}

/// A file, a pipe or a terminal.
package final class DescriptorSink: OutputSink {
  private let descriptor: Int32
  /// How many more seconds a fast reader may be waited for, before it counts as slow.
  private var patience: Double = DescriptorSink.fullPatience
  private static let fullPatience: Double = 0.05

  package init(_ descriptor: Int32) {
    self.descriptor = descriptor
  }

  /// Each block wakes the reader, which can cost as much as making a small block does.
  package func makeRoom() -> Int? {
    widenPipe(descriptor).map { $0 / 4 }
  }

  package func offer(_ bytes: UnsafeBufferPointer<UInt8>) throws -> Int {
    let flags = fcntl(descriptor, F_GETFL)
    _ = fcntl(descriptor, F_SETFL, flags | O_NONBLOCK)
    defer { _ = fcntl(descriptor, F_SETFL, flags) }
    var taken = 0
    while taken < bytes.count && patience > .zero {
      let count = writeSome(bytes.part(taken..<bytes.count), to: descriptor)
      guard count >= 0 || errno == EAGAIN || errno == EINTR else {
        throw OutputClosed(cause: systemError)
      }
      taken += max(count, 0)
      guard taken < bytes.count else { break }
      let wait = Stopwatch()
      waitUntilWritable(descriptor, milliseconds: 5)
      patience -= wait.seconds
    }
    return taken
  }

  package func write(_ bytes: UnsafeBufferPointer<UInt8>) throws {
    patience = Self.fullPatience
    guard writeAll(bytes, to: descriptor) else { throw OutputClosed(cause: systemError) }
  }
}

/// Keeps all that it is given.
package final class MemorySink: OutputSink {
  package var bytes: [UInt8] = []

  package init() {}

  package func offer(_ more: UnsafeBufferPointer<UInt8>) -> Int {
    bytes += more
    return more.count
  }

  package func write(_ more: UnsafeBufferPointer<UInt8>) {
    bytes += more
  }
}
