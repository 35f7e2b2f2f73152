package differential

import (
	"cmp"
	"slices"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

func (g generator) commit() *pb.CommitRequest {
	writes := several(g, 1, 3, g.write)
	for i, write := range writes {
		// Both refuse a precondition that an earlier write of the commit breaks, but
		// the emulator does so as Datastore would, with InvalidArgument.
		if slices.ContainsFunc(writes[:i], func(w *pb.Write) bool { return nameIn(w) == nameIn(write) }) {
			write.CurrentDocument = nil
		}
	}
	return &pb.CommitRequest{Database: g.database, Writes: writes}
}

func nameIn(write *pb.Write) string { return cmp.Or(write.GetDelete(), write.GetUpdate().GetName()) }

func (g generator) write() *pb.Write {
	write := &pb.Write{}
	if g.oneIn(8) {
		write.CurrentDocument = &pb.Precondition{ConditionType: &pb.Precondition_Exists{Exists: g.oneIn(2)}}
	} else if g.oneIn(40) {
		// The two have different clocks, so a version can be common to them only by being stale.
		write.CurrentDocument = &pb.Precondition{ConditionType: &pb.Precondition_UpdateTime{UpdateTime: &timestamppb.Timestamp{Seconds: 1e9}}}
	}
	if g.oneIn(10) {
		write.Operation = &pb.Write_Delete{Delete: g.name()}
		return write
	}
	fields := map[string]*pb.Value{}
	for _, field := range []string{"a", "b", "m", "list"} {
		if !g.oneIn(8) {
			fields[field] = g.valueFor(field)
		}
	}
	write.Operation = &pb.Write_Update{Update: &pb.Document{Name: g.name(), Fields: fields}}
	if g.oneIn(3) {
		write.UpdateMask = &pb.DocumentMask{FieldPaths: g.fields(0, 3)}
	}
	if g.oneIn(3) {
		write.UpdateTransforms = several(g, 1, 3, g.transform)
	}
	return write
}

// fields has none twice.
func (g generator) fields(least, most int) (fields []string) {
	for _, field := range several(g, least, most, g.field) {
		if !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	return fields
}

func (g generator) transform() *pb.DocumentTransform_FieldTransform {
	transform := &pb.DocumentTransform_FieldTransform{FieldPath: g.field()}
	switch g.IntN(5) {
	case 0:
		transform.TransformType = &pb.DocumentTransform_FieldTransform_Increment{Increment: g.number()}
	case 1:
		transform.TransformType = &pb.DocumentTransform_FieldTransform_Maximum{Maximum: g.number()}
	case 2:
		transform.TransformType = &pb.DocumentTransform_FieldTransform_Minimum{Minimum: g.number()}
	case 3:
		transform.FieldPath = pick(g, "list", "list", g.field())
		transform.TransformType = &pb.DocumentTransform_FieldTransform_AppendMissingElements{AppendMissingElements: g.list().GetArrayValue()}
	case 4:
		transform.FieldPath = pick(g, "list", "list", g.field())
		transform.TransformType = &pb.DocumentTransform_FieldTransform_RemoveAllFromArray{RemoveAllFromArray: g.list().GetArrayValue()}
	}
	return transform
}
