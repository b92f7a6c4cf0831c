import StetDrafts

/// Why a patch's guards do not let it through.
enum PatchProblem: Cause {
  case guardOutsidePatch
  case damagedPatch
  case patchSeemsApplied(table: String)
  case sealedRowChanged(row: String)
  case otherFieldsChanged(row: String)
  case mayBeOtherRecord(row: String)

  var description: String {
    switch self {
    case .guardOutsidePatch:
      "guard only works in a whole patch, from its first line on; to check a value yourself, use expect"
    case .damagedPatch:
      "this guard is not as patch wrote it, or an earlier one is missing; make the patch again"
    case .patchSeemsApplied(let table):
      "\(table) already has a row that this patch adds, so it seems to have been applied; "
        + "to apply it all the same, remove its lines that start with guard once"
    case .sealedRowChanged(let row):
      "\(row) has changed since the patch was made, and the patch deletes it; look at the row, and make the patch again"
    case .otherFieldsChanged(let row):
      "other fields of \(row) have changed since the patch was made; look at the row, and apply the patch with --merge"
    case .mayBeOtherRecord(let row):
      "a field that identifies \(row) has changed since the patch was made, so it may be another record under the same key; "
        + "look at the row, and make the patch again"
    }
  }
}

extension Refusal {
  init(_ problem: PatchProblem) {
    self.init(cause: problem)
  }
}
