#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Lets two stages of some work run at once. One makes items on a thread of its own, and the caller takes
/// them in their order. Only a few wait between the two.
package final class Conveyor<Item> {
  /// Hands an item on, and returns whether more are wanted.
  package typealias Sender = (Item) throws -> Bool
  /// Gives the next item, or nil after the last.
  package typealias Receiver = () throws -> Item?

  private let mutex: UnsafeMutablePointer<pthread_mutex_t> = .allocate(capacity: 1)
  private let hasChanged: UnsafeMutablePointer<pthread_cond_t> = .allocate(capacity: 1)
  private var waiting: [Item] = []
  private var isAbandoned: Bool = false
  /// Set once the maker has ended.
  private var outcome: Result<Void, any Error>?

  private static var capacity: Int { 8 }

  /// Returns only when both have ended. The two must share nothing but the items.
  package static func run(making make: @escaping (Sender) throws -> Void, taking take: Sender)
    throws
  {
    let hasRun = try run(making: make) { (receive: Receiver) in
      while let item = try receive(), try take(item) {}
    }
    if !hasRun { try make(take) }
  }

  /// The same for a caller that asks for each item when it needs it. Returns false, with nothing run, if the
  /// system has no thread to spare.
  package static func run(
    making make: @escaping (Sender) throws -> Void,
    receiving body: (@escaping Receiver) throws -> Void
  ) throws -> Bool {
    let conveyor = Conveyor()
    let isStarted = BackgroundThread.start {
      let outcome = Result { try make(conveyor.send) }
      conveyor.when({ true }) { conveyor.outcome = outcome }
    }
    guard isStarted else { return false }
    defer {
      conveyor.when({ true }) { conveyor.isAbandoned = true }
      conveyor.when({ conveyor.outcome != nil }) {}
    }
    try body(conveyor.receive)
    return true
  }

  private init() {
    pthread_mutex_init(mutex, nil)
    pthread_cond_init(hasChanged, nil)
  }

  deinit {
    pthread_cond_destroy(hasChanged)
    pthread_mutex_destroy(mutex)
    hasChanged.deallocate()
    mutex.deallocate()
  }

  private func send(_ item: Item) -> Bool {
    when({ waiting.count < Self.capacity || isAbandoned }) {
      waiting.append(item)
      return !isAbandoned
    }
  }

  /// What the maker throws comes after all that it has made.
  private func receive() throws -> Item? {
    try when({ !waiting.isEmpty || outcome != nil }) {
      guard waiting.isEmpty else { return waiting.removeFirst() }
      try outcome?.get()
      return nil
    }
  }

  /// Waits for a condition and then runs `body`, both under the lock.
  private func when<Result>(_ isReady: () -> Bool, _ body: () throws -> Result) rethrows -> Result {
    pthread_mutex_lock(mutex)
    defer {
      pthread_cond_broadcast(hasChanged)
      pthread_mutex_unlock(mutex)
    }
    while !isReady() { pthread_cond_wait(hasChanged, mutex) }
    return try body()
  }
}
