/// Where a shell keeps what it knows of the files that it has written.
package struct Recollections {
  package let ledger: OutputLedger
  let exports: ExportMemory
  /// Whether they go with the session although the database stays, for want of a state folder.
  let areShortLived: Bool

  package init(ledger: OutputLedger, exports: ExportMemory, areShortLived: Bool) {
    self.ledger = ledger
    self.exports = exports
    self.areShortLived = areShortLived
  }
}
