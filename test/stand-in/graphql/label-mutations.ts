import { addLabels, createLabel, deleteLabel, removeLabels, updateLabel } from "../model/labels.ts";
import type { Label, Repo } from "../model/types.ts";
import { labelsAt, type Mutations, threadAt } from "./inputs.ts";
import { lookUp, rejectOthers } from "./resolvers.ts";

export const labelMutations: Mutations = {
  createLabel: (caller, input) => ({
    label: createLabel(caller, lookUp<Repo>(caller, input.repositoryId, "Repository"), input),
  }),
  updateLabel(caller, input) {
    const label = lookUp<Label>(caller, input.id, "Label");
    updateLabel(caller, label, input);
    return { label };
  },
  deleteLabel(caller, { id }) {
    deleteLabel(caller, lookUp<Label>(caller, id, "Label"));
    return {};
  },
  addLabelsToLabelable(caller, { labelableId, labelIds, ...others }) {
    rejectOthers("addLabelsToLabelable", others);
    const labelable = threadAt(caller, labelableId);
    addLabels(caller, labelable, labelsAt(caller, labelIds));
    return { labelable };
  },
  removeLabelsFromLabelable(caller, { labelableId, labelIds }) {
    const labelable = threadAt(caller, labelableId);
    removeLabels(caller, labelable, labelsAt(caller, labelIds));
    return { labelable };
  },
};
