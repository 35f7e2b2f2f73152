package wire

import (
	"errors"
	"fmt"
	"slices"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/protobuf/proto"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
)

// verifyField is where the mobile and web SDKs name a document to check and not
// change. The published API leaves it out.
const verifyField = 5

// Write converts a write, but for its Collection. epoch is the date at time 0.
func (d Database) Write(w *pb.Write, epoch time.Time) (write target.Write, err error) {
	resource, transforms := "", w.GetUpdateTransforms()
	switch operation := w.GetOperation().(type) {
	case *pb.Write_Update:
		var encoded []byte
		if encoded, err = proto.Marshal(operation.Update); err == nil {
			resource, err = d.update(&write, encoded, w.GetUpdateMask())
		}
	case *pb.Write_Delete:
		if resource, write.Kind = operation.Delete, target.Delete; len(transforms) > 0 || w.GetUpdateMask() != nil {
			err = errors.New("a delete cannot have a mask or transforms")
		}
	case *pb.Write_Transform:
		if resource, write.Kind, transforms = operation.Transform.GetDocument(), target.Merge, operation.Transform.GetFieldTransforms(); len(transforms) == 0 {
			write.Kind = target.Verify
		}
	default:
		switch operation := content(w.ProtoReflect().GetUnknown()); operation.Tag {
		case encodedUpdate<<3 | delimited:
			resource, err = d.update(&write, operation.Bytes, w.GetUpdateMask())
		case verifyField<<3 | delimited:
			resource, write.Kind = string(operation.Bytes), target.Verify
		default:
			err = errors.New("a write needs an update, a delete or a transform")
		}
	}
	if err != nil {
		return write, err
	}
	switch condition := w.GetCurrentDocument().GetConditionType().(type) {
	case *pb.Precondition_Exists:
		write.Condition = map[bool]target.Condition{false: target.IfAbsent, true: target.IfPresent}[condition.Exists]
	case *pb.Precondition_UpdateTime:
		if write.Condition, write.Version = target.IfUnchanged, condition.UpdateTime.AsTime().Sub(epoch); condition.UpdateTime.AsTime().UnixMicro() == 0 {
			write.Condition = target.IfAbsent // the version of a document that is not there
		}
	}
	for _, transform := range transforms {
		edit, err := d.transform(transform)
		if err != nil {
			return write, err
		}
		write.Transforms = append(write.Transforms, edit)
	}
	if err := checkTransforms(write.Transforms); err != nil {
		return write, err
	}
	write.Name, err = d.Name(resource)
	return write, err
}

// checkTransforms allows several on one field, but none inside a field that has one.
func checkTransforms(transforms []document.Edit) error {
	if len(transforms) < 2 {
		return nil
	}
	sorted := slices.Clone(transforms)
	slices.SortFunc(sorted, func(a, b document.Edit) int { return slices.Compare(a.Path, b.Path) })
	for i, inner := range sorted[1:] {
		if outer := sorted[i]; len(inner.Path) > len(outer.Path) && inner.Path.HasPrefix(outer.Path) {
			return fmt.Errorf("a write cannot transform both %s and %s, which is inside it", outer.Path, inner.Path)
		}
	}
	return nil
}

func (d Database) update(write *target.Write, encoded []byte, mask *pb.DocumentMask) (resource string, err error) {
	resource, fields, err := d.top().document(encoded)
	if write.Fields = fields; err != nil || mask == nil {
		return resource, err
	}
	paths, err := Paths(mask.GetFieldPaths())
	slices.SortFunc(paths, slices.Compare)
	write.Kind, write.Fields = target.Merge, nil
	for _, path := range paths {
		if path.IsName() {
			return "", errors.New("__name__ cannot be updated")
		}
		// A path inside an earlier one adds nothing to it.
		if last := len(write.Edits) - 1; last < 0 || !path.HasPrefix(write.Edits[last].Path) {
			edit := document.Edit{Path: path, Operand: fields.Get(path)}
			if len(edit.Operand) == 0 {
				edit.Action = document.Remove
			}
			write.Edits = append(write.Edits, edit)
		}
	}
	return resource, err
}

func (d Database) transform(t *pb.DocumentTransform_FieldTransform) (edit document.Edit, err error) {
	if edit.Path, err = Path(t.GetFieldPath()); err != nil || edit.Path.IsName() {
		return edit, errors.Join(err, errors.New("a transform needs the path of a field"))
	}
	var number *pb.Value
	switch kind := t.GetTransformType().(type) {
	case *pb.DocumentTransform_FieldTransform_SetToServerValue:
		if kind.SetToServerValue != pb.DocumentTransform_FieldTransform_REQUEST_TIME {
			err = errors.New("the only server value is REQUEST_TIME")
		}
		return edit, err
	case *pb.DocumentTransform_FieldTransform_AppendMissingElements:
		edit.Action = document.ArrayUnion
		edit.Operand, err = d.top().array(kind.AppendMissingElements, len(edit.Path))
		return edit, err
	case *pb.DocumentTransform_FieldTransform_RemoveAllFromArray:
		edit.Action = document.ArrayRemove
		edit.Operand, err = d.top().array(kind.RemoveAllFromArray, len(edit.Path))
		return edit, err
	case *pb.DocumentTransform_FieldTransform_Increment:
		edit.Action, number = document.Increment, kind.Increment
	case *pb.DocumentTransform_FieldTransform_Maximum:
		edit.Action, number = document.Maximum, kind.Maximum
	case *pb.DocumentTransform_FieldTransform_Minimum:
		edit.Action, number = document.Minimum, kind.Minimum
	}
	if edit.Operand, err = d.Value(number); err != nil || !edit.Operand.IsNumber() {
		err = errors.New("an increment, a maximum or a minimum needs a number")
	}
	return edit, err
}
