package trace

// Code is the outcome of a request. The numbers are gRPC's.
type Code uint8

// The codes that the database answers with.
const (
	OK                 Code = 0
	InvalidArgument    Code = 3
	DeadlineExceeded   Code = 4
	NotFound           Code = 5
	AlreadyExists      Code = 6
	FailedPrecondition Code = 9
	Aborted            Code = 10
	Unavailable        Code = 14
)

var codeNames = [...]string{
	"OK", "CANCELLED", "UNKNOWN", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED", "NOT_FOUND", "ALREADY_EXISTS",
	"PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION", "ABORTED", "OUT_OF_RANGE",
	"UNIMPLEMENTED", "INTERNAL", "UNAVAILABLE", "DATA_LOSS", "UNAUTHENTICATED",
}

// Codes is the number of codes.
const Codes = len(codeNames)

func (c Code) String() string { return codeNames[c] }

// Status is a code, and for a failure the message that goes with it.
type Status struct {
	Code    Code
	Message string
}
