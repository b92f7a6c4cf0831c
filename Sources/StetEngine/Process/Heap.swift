import Synchronization

#if canImport(Glibc)
  import Glibc
#endif

/// How glibc's allocator gets memory for a large draft. Left alone, it grows in small steps and gives each large
/// array back at once, and a tenth of a bulk edit then goes to page faults.
package enum Heap {
  private enum State: UInt8, AtomicRepresentable {
    case foreign, own, tuned
  }

  private static let state: Atomic<State> = Atomic(.foreign)

  /// For a process that is stet's own. The library leaves an application's allocator alone.
  package static func takeOver() {
    state.store(.own, ordering: .relaxed)
  }

  /// Call it now and then while many rows are taken in.
  static func expectGrowth() {
    #if canImport(Glibc)
      guard state.load(ordering: .relaxed) != .foreign else { return }
      if state.exchange(.tuned, ordering: .relaxed) == .own { growInLargeSteps() }
      useHugePages()
    #endif
  }

  #if canImport(Glibc)
    private static let step: Int32 = 16 << 20
    private static let hugePageBytes: Int = 2 << 20

    /// Swift's Glibc does not declare `mallopt`, nor its options.
    private static func growInLargeSteps() {
      typealias Setter = @convention(c) (_ option: Int32, _ value: Int32) -> Int32
      guard let set: Setter = SharedLibrary.linked?.function(named: "mallopt") else { return }
      let (trimThreshold, topPad, mmapThreshold): (Int32, Int32, Int32) = (-1, -2, -3)
      _ = set(topPad, step)
      _ = set(mmapThreshold, 2 * step)
      _ = set(trimThreshold, 8 * step)
    }

    /// Covers the end of the heap, which has not been touched yet.
    private static func useHugePages() {
      let end = Int(bitPattern: sbrk(0)) & -hugePageBytes
      let length = 2 * Int(step)
      // Where the heap is shorter than that, the kernel still takes the advice for what is there.
      madvise(UnsafeMutableRawPointer(bitPattern: end - length), length, MADV_HUGEPAGE)
    }
  #endif
}
