import StetDrafts

extension ColumnEvidence {
  func uuidForm(in sample: Sample) -> UUIDForm? {
    var blobs: [[UInt8]] = []
    var layouts: [UUIDLayout: Int] = [:]
    let count = sample.count { cell in
      switch cell {
      case .blob(let bytes) where bytes.count == 16: blobs.append(Array(bytes))
      case .text(let text):
        guard let written = WrittenUUID(text) else { return false }
        layouts[written.layout, default: 0] += 1
      default: return false
      }
      return true
    }
    guard let count else { return nil }
    if count == 0 { return formWithoutValues }
    // A few texts among the blobs are what other editors have left there.
    if blobs.count * 2 >= count { return affinity == .text ? nil : order(of: blobs) }
    let layout = layouts.max { ($0.value, $0.key.rank) < ($1.value, $1.key.rank) }?.key
    return affinity == .blob && type.holds("BLOB") ? nil : layout.map(UUIDForm.text)
  }

  private var isLabelledUUID: Bool { type.holds("UUID") || name.spelling.holds("UUID") }

  private var hasDotNetType: Bool { type.holds("GUID") || type.holds("UNIQUEIDENTIFIER") }

  private var formWithoutValues: UUIDForm? {
    guard type.holds("BLOB") || type.holds("BINARY") else { return nil }
    return isLabelledUUID ? .rfc : name.mentionsUUID || name.meansKey ? .undecided : nil
  }

  /// A UUID has its version in the seventh byte, which .NET keeps in the eighth.
  private func order(of blobs: [[UInt8]]) -> UUIDForm {
    let set = blobs.filter { blob in blob.contains { $0 != 0 } }
    /// How many versions there are, if nearly all the blobs have one at that place.
    func versions(at place: Int) -> Int? {
      let found = set.filter { $0[8] >> 6 == 2 && (1...8).contains($0[place] >> 4) }
      return !found.isEmpty && found.count * 10 >= set.count * 9
        ? Set(found.map { $0[place] >> 4 }).count : nil
    }
    let isLabelled = hasDotNetType || isLabelledUUID || name.mentionsUUID
    // One hash in eight looks like a UUID.
    guard isLabelled || isKey || name.meansKey || set.count >= 4 else { return .undecided }
    switch (versions(at: 6), versions(at: 7)) {
    case (.some, nil): return .rfc
    case (nil, .some): return .guid
    case (nil, nil): return isLabelled && !hasDotNetType ? .rfc : .undecided
    case (let rfc?, let guid?):
      if set.count >= 4 && min(rfc, guid) == 1 && max(rfc, guid) > 2 {
        return rfc == 1 ? .rfc : .guid
      }
      return isLabelledUUID && !hasDotNetType ? .rfc : .undecided
    }
  }
}

extension UUIDLayout {
  /// Breaks ties, so that none depends on a dictionary's order.
  fileprivate var rank: Int { (hasHyphens ? 4 : 0) + (hasBraces ? 0 : 2) + (isUppercase ? 1 : 0) }
}
