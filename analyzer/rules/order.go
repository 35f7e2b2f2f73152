package rules

// all is in the order of checking. One cause gives one finding, so a rule
// stays silent on what a more specific one before it has explained.
var all = []*Rule{
	&missingIndex, &ttlIndexed, &sequentialID, &sequentialIndex, &bulkDelete, &deletedDataScan, &offsetPagination,
	&largeTransactionRead, &hotDocument, &rampTooFast, &largeBatch, &largeResult, &indexEntryLimit, &indexFanout, &hotRange,
	&broadListener, &busyListener, &listenerChurn, &slowListenerQuery, &largeDocument,
	&missingDocumentReads, &serialReads, &staleReadCandidate, &distantClient, &unretriedTransaction,
	&largeIndexedValue, &invalidID, &fieldName, &personalDataInName,
	&invalidIndex, &redundantIndex, &unusedIndex, &indexDrift, &openRules, &unusedSuppression,
}
