import StetEngine
import StetExchange
import StetStore

/// A patch's values were reviewed as they stand, so they are stored just so: none is taken for a slip, put
/// into another form, or read in the connection's zone. A patch lasts from its heading until its sandbox closes.
struct RunningPatch {
  /// How many sandboxes were open before it.
  let depth: Int
  var hasOpened: Bool = false
  /// Nil in a patch of an earlier release, which checks with `expect` alone.
  var salt: String?
  /// By the names of their tables.
  var seals: [String: RowSeal] = [:]
  /// What has been asked ahead, for the lines up to a number.
  var lookahead: (memo: Memo, lastLine: Int)?
}

extension Session {
  /// Every release has begun its patches with this.
  static let patchHeading: String = "# To review this patch, run stet --dry-run FILE < PATCH"

  /// Call after each command.
  func followPatch() {
    guard let running = patch else { return }
    if store.depth > running.depth {
      patch?.hasOpened = true
    } else if running.hasOpened {
      patch = nil
    }
  }
}
