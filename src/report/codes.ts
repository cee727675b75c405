import type { ReportCode, Severity } from '../../transforms/core/contract.js';

export interface Explanation {
  /** The usual severity. */
  severity: Severity;
  /** Where every finding of the code has the same. */
  impact?: 'breaking' | 'unknown';
  why: string;
  fix: string;
  /** `--allow` cannot accept it. */
  isFinal?: true;
  /** The tool could not do its work, as opposed to finding work for a person. The exit status is then 2. */
  isFailure?: true;
  /** Each one is a job for a person, so the text report names every file, as it does for an error. */
  isChore?: true;
  /** It is about the run, and so is said once. */
  isOncePerRun?: true;
}

export const UNDO = 'Undo the change. If it is meant, add an exception for it to `.crd-migrate.yaml`.';

/** The one source of `crd-migrate explain` and docs/findings.md. */
export const CODES = {
  unreadable: {
    severity: 'error',
    isFinal: true,
    isFailure: true,
    why: 'The file cannot be opened or decoded, or is not YAML or JSON that kubectl reads.',
    fix: 'Correct the path or the line that the message names, or leave the file out with `--exclude`.',
  },
  'limit-exceeded': {
    severity: 'error',
    isFinal: true,
    isFailure: true,
    why: 'The input is larger, deeper or more tangled than the limits allow. They are far above any real CRD.',
    fix: 'Split the file, or simplify the aliases or junctors that multiply its size.',
  },
  'write-failed': {
    severity: 'error',
    isFinal: true,
    isFailure: true,
    why: 'The result could not be written: the file is read-only or outside the run, the disk is full, the file changed during the run, or another run is writing it. The file is as it was.',
    fix: 'Remove the cause and run again.',
  },
  'transform-failed': {
    severity: 'error',
    isFinal: true,
    isFailure: true,
    why: 'A transform threw an error, or asked for an edit that cannot be made.',
    fix: 'Fix the transform that the message names, or leave it out.',
  },
  'transform-skipped': {
    severity: 'warning',
    why: 'A transform did nothing, since another that it needs was left out.',
    fix: 'Run the transform that the message names too.',
  },
  'print-failed': {
    severity: 'error',
    isFinal: true,
    why: 'The edited text did not read back as the intended CRD, so it was thrown away. This takes unusual YAML, such as an anchor on a key.',
    fix: 'Write that part in plain YAML and run again, and please report the file as a bug.',
  },
  'invalid-crd': {
    severity: 'error',
    impact: 'breaking',
    isFinal: true,
    why: 'A current API server rejects the CRD. In a migration this is mostly something that the old API server rejected too, such as `$ref` or `uniqueItems: true`. A CEL rule that does not compile, or costs too much, is one too. It is a warning on a v1 CRD that was left alone, unless that is in a chart.',
    fix: 'Change the field that the message names, and run again.',
  },
  'update-refused': {
    severity: 'error',
    why: 'The API server would accept the CRD as a new one, but rejects it as an update of the one that it has. Its scope or kind changes, it lacks a stored version, its `caBundle` holds no certificate, or it has a default while the cluster still has `preserveUnknownFields: true`.',
    fix: 'Change the field that the message names.',
  },
  'no-crd': {
    severity: 'note',
    why: 'The one file that was to be printed holds no CustomResourceDefinition, so it is printed as it is.',
    fix: 'Check that it is the file you meant, and that the command that made it did not fail.',
  },
  'crd-missing': {
    severity: 'error',
    why: 'A CRD is gone, or a chart or a kustomization no longer holds it. Deleting a CRD from a cluster deletes all its custom resources.',
    fix: UNDO,
  },
  'not-compared': {
    severity: 'error',
    impact: 'unknown',
    why: 'Something may hold or change a CRD or a custom resource, and the command cannot read it. For `verify`, it has also changed. It may be code, a template that computes part of a CRD, a project that cannot be built, or a submodule that is not there.',
    fix: 'Remove the cause that the message names. A chart or a kustomization needs Helm or kustomize on the PATH. If the cause has to stay, give the command what the project renders, and then accept the finding or leave the file out with `--exclude`.',
  },
  'name-clash': {
    severity: 'error',
    impact: 'breaking',
    why: 'Two CRDs of one group have the same kind, or share a plural, a singular or a short name. The API server accepts both, but gives the name only to the first, and never serves a new CRD that lacks one of its names.',
    fix: 'Choose another name.',
  },
  'crd-added': {
    severity: 'note',
    why: 'With `--breaking`, a valid CRD is added.',
    fix: 'Nothing.',
  },
  'exception-unused': {
    severity: 'warning',
    why: 'An entry of `allow` matched no finding of this run. It is misspelt, or its change has been undone. A pattern, and an entry that the base revision has too, are never reported.',
    fix: 'Correct it, or remove it.',
  },
  'names-changed': {
    severity: 'error',
    why: 'Clients, RBAC rules and manifests find a resource by its group and names.',
    fix: UNDO,
  },
  'scope-changed': {
    severity: 'error',
    why: 'The scope decides the URL of every custom resource, and cannot be changed on a live cluster. In v1beta1 a missing or empty scope meant Namespaced.',
    fix: UNDO,
  },
  'version-changed': {
    severity: 'error',
    why: 'A version was added or removed, or its served, storage or deprecation settings differ. A mere change of order is a warning.',
    fix: UNDO,
  },
  'status-subresource-changed': {
    severity: 'error',
    why: 'With the status subresource, status is written through /status alone and does not raise the generation. Controllers are built for one way or the other.',
    fix: UNDO,
  },
  'scale-subresource-changed': {
    severity: 'error',
    why: '`kubectl scale`, autoscalers and disruption budgets work through the scale subresource and its three paths.',
    fix: UNDO,
  },
  'columns-changed': {
    severity: 'error',
    why: 'People and scripts read the columns of `kubectl get`.',
    fix: UNDO,
  },
  'conversion-changed': {
    severity: 'error',
    why: 'The API server calls another webhook, calls it in another way, or calls none.',
    fix: UNDO,
  },
  'crd-metadata-changed': {
    severity: 'warning',
    why: "Helm, cert-manager and GitOps tools act on the CRD's own labels and annotations.",
    fix: 'Check that the change is meant.',
  },
  'field-removed': {
    severity: 'error',
    why: 'With `--breaking`, a declared field leaves the API. Generated clients and `kubectl explain` lose it, and its value is pruned, or kept only as an unknown field or an entry of a map.',
    fix: 'Keep the field and describe it as deprecated, or remove it only in a new version.',
  },
  'field-pruned': {
    severity: 'error',
    why: 'v1 drops fields that the schema does not declare, on read too, and the next write makes the loss permanent. Preserving is not inherited, and the storage version prunes for all versions.',
    fix: 'Declare the field, or put `x-kubernetes-preserve-unknown-fields: true` on the object that holds it.',
  },
  'field-kept': {
    severity: 'error',
    why: 'A field or a null that the API server used to drop is now stored, so controllers start to see it.',
    fix: 'Nothing, under `--breaking`. Otherwise, if the field is new on purpose, accept it with `--allow field-kept`.',
  },
  'field-declared': {
    severity: 'warning',
    why: 'With `--breaking`, a field is now declared in an object that keeps unknown fields. That is how such an API grows, but a custom resource may already hold something else under that name.',
    fix: 'Pass your custom resources with `--samples`: one that breaks is an error.',
  },
  'null-dropped': {
    severity: 'error',
    why: 'An untyped or undeclared field kept null. v1 drops a null unless the field is nullable, and then rejects the custom resource if the field is required.',
    fix: 'Add `nullable: true`.',
  },
  'null-accepted': {
    severity: 'warning',
    why: 'A null that was rejected is now stored. Inside a junctor v1 cannot always reject null, and a storage version must accept the nulls that other versions write.',
    fix: 'Check that the controller copes with null there.',
  },
  'value-refused': {
    severity: 'error',
    why: 'A value that passed is now rejected. Manifests that hold it stop applying, and stored custom resources that hold it may no longer update.',
    fix: 'Loosen the constraint. If no custom resource holds such a value, which `--samples` can show, add an exception for the change.',
  },
  'value-accepted': {
    severity: 'error',
    why: 'A value that was rejected now reaches the controller. In a migration this is a rule with no v1 form, such as `additionalProperties` at the root or in a junctor.',
    fix: 'Check that the controller copes with such values. In a migration, enforce the constraint with a CEL rule or an admission policy, and pass `--allow value-accepted`.',
  },
  'default-changed': {
    severity: 'error',
    why: 'A default applies to new custom resources, and to stored ones whenever they are read.',
    fix: UNDO,
  },
  'merge-strategy-changed': {
    severity: 'error',
    why: 'The list type, list-map keys and map type decide how server-side apply shares a field between its managers.',
    fix: UNDO,
  },
  'not-provable': {
    severity: 'error',
    why: 'A constraint or a CEL rule differs, or reads a value that does, and neither a proof nor a counterexample was found. Or a CEL rule uses what is not modelled, or may cost more than the API server allows.',
    fix: 'Ask a real API server, with `kubectl apply --dry-run=server`. If all is well there, accept the finding with an exception, or with `--allow not-provable`.',
  },
  'sample-refused': {
    severity: 'error',
    why: 'One of your own custom resources is accepted by the old CRD and rejected by the new one.',
    fix: 'Loosen the rule that the message names, or change the custom resource.',
  },
  'sample-data-lost': {
    severity: 'error',
    why: 'One of your own custom resources holds data that the old CRD stored and the new one drops.',
    fix: 'Declare the field, make it nullable, or preserve unknown fields on its parent.',
  },
  'sample-invalid': {
    severity: 'note',
    why: 'The old CRD rejected this custom resource too, so this fault says nothing about the change.',
    fix: 'Nothing, unless you thought that it was valid.',
  },
  'no-object-checked': {
    severity: 'error',
    why: 'Custom resources were to be checked, and none belongs to a CRD of the run. So the result says nothing about them.',
    fix: 'Check the paths, and that the `apiVersion` and `kind` of the custom resources are those of the CRD. If there really are none, pass `--allow no-object-checked`.',
  },
  'invalid-object': {
    severity: 'error',
    why: 'The API server rejects this custom resource: a value breaks the schema, a CEL rule or a transition rule of its CRD, or its metadata is wrong.',
    fix: 'Change the field that the message names.',
  },
  'unknown-field': {
    severity: 'error',
    why: 'The CRD does not declare this field. kubectl validates strictly, and rejects the custom resource. Other clients lose the field.',
    fix: 'Correct its name or its indentation, or remove it.',
  },
  'unknown-kind': {
    severity: 'error',
    why: 'The custom resource is in a group whose CRDs are known, and none of them serves its kind and version. Where only the group looks misspelt, it is a warning. With `--require-crds`, any custom resource whose CRD is not known has this error.',
    fix: 'Correct the `apiVersion` or the `kind`, or give its CRD with `--crds`.',
  },
  'null-under-apply': {
    severity: 'warning',
    why: 'The field is null and is not `nullable`. `kubectl create` and client-side apply drop it, but server-side apply, which Flux and Helm 4 use, is rejected.',
    fix: 'Leave the field out, or give it a value.',
  },
  'crd-copies-differ': {
    severity: 'note',
    why: 'The run has several copies of a CRD that differ, and custom resources were judged by this one. A copy from `--crds` wins, and otherwise the one that is nearest to the custom resource.',
    fix: 'Name the copy that your cluster has with `--crds`, or leave out the stale ones with `--exclude`.',
  },
  'not-rendered': {
    severity: 'note',
    isOncePerRun: true,
    why: 'The custom resources in a template have no values until it is rendered, so they were skipped.',
    fix: 'Run without `--no-build`, or pipe what the template renders into `crd-migrate validate -`.',
  },
  'feature-unavailable': {
    severity: 'error',
    impact: 'breaking',
    why: 'The CRD uses something that a release in `--kube-version` lacks. That server rejects the CRD, or accepts it and drops the feature in silence.',
    fix: 'Do without the feature, or raise the oldest release that you support.',
  },
  'oldest-release-raised': {
    severity: 'note',
    why: 'With `--breaking`, the CRD now uses something that older Kubernetes releases reject or drop.',
    fix: 'Give `--kube-version` the releases that you support, and the breaking-change check fails on what they lack.',
  },
  'release-unknown': {
    severity: 'note',
    why: 'The release in `--kube-version` is later than any that this version of the tool knows.',
    fix: 'Update crd-migrate, or try the result on a real server.',
  },
  'kube-version-overclaimed': {
    severity: 'warning',
    why: 'The `kubeVersion` of a chart lets it be installed on a release that rejects one of its CRDs, or drops a part of it.',
    fix: 'Raise `kubeVersion` in Chart.yaml to the release that the message names.',
  },
  'format-overflow': {
    severity: 'warning',
    why: 'A bound, a default or an enum member does not fit the format of its field, such as `int32`. From Kubernetes 1.36 on, such a value is rejected.',
    fix: 'Use `int64` or `double`.',
  },
  'object-loses-data': {
    severity: 'error',
    why: 'A stored custom resource has a field that the new CRD drops. It is hidden at once, and gone for good with the next write.',
    fix: 'Move the data to a field that stays before you upgrade, or keep the field in the CRD.',
  },
  'object-not-served': {
    severity: 'error',
    why: 'The API version of a stored custom resource is no longer served, so its manifest, its backup and the client that wrote it stop working.',
    fix: 'Move its manifest and its clients to a version that stays, before you upgrade.',
  },
  'object-stuck': {
    severity: 'error',
    why: 'After the upgrade the API server rejects any update of this stored custom resource, even where the update leaves the field at fault alone.',
    fix: 'Fix the custom resource before you upgrade.',
  },
  'object-not-creatable': {
    severity: 'error',
    why: 'The new CRD rejects this stored custom resource as a new one. It stays in the cluster, but cannot be restored from a backup or applied to another cluster.',
    fix: 'Change the field that the message names, in the cluster and in its manifest.',
  },
  'object-defaulted': {
    severity: 'note',
    why: 'The new CRD has a default for a field that this stored custom resource lacks. Clients see it from the upgrade on.',
    fix: 'Nothing, if the default suits it. Otherwise set the field.',
  },
  'default-may-change': {
    severity: 'warning',
    why: 'The value equals the default of the live CRD, and no field manager is known to have written it. If it is not stored, the API server fills it in on each read, and then it changes with the default.',
    fix: 'Write the value into the custom resource before you apply the CRD. Any write to it stores the defaults that it has then.',
  },
  'object-invalid-already': {
    severity: 'warning',
    why: 'The live CRD rejects this stored custom resource too, so the upgrade is not the cause.',
    fix: 'Change the field that the message names.',
  },
  'webhook-decides': {
    severity: 'warning',
    why: 'A conversion webhook stands between the versions, and is never called. Each custom resource was judged in its own version.',
    fix: 'Try the upgrade with the real webhook on a copy of the cluster.',
  },
  'types-inferred': {
    severity: 'warning',
    why: 'A deliberate change: with `--infer`, fields that the samples hold got a type. A value of another type is now rejected there, and a null is dropped unless a sample has one.',
    fix: 'Compare the guesses with what the controller reads, and correct the schema.',
  },
  'not-inferred': {
    severity: 'note',
    why: 'With `--infer`, a CRD has no sample, or a sample has a field that the CRD drops today.',
    fix: 'Pass an export of your custom resources with `--samples`. Declare a dropped field yourself, if it is meant.',
  },
  'object-type-added': {
    severity: 'warning',
    why: 'A deliberate change: an untyped field with `properties` got `type: object`, which code generators and `kubectl explain` need. Scalars and lists passed there before. It is an error under `--exact`.',
    fix: 'If custom resources hold something else there, pass them with `--samples`, or use `--exact`.',
  },
  'quantity-widened': {
    severity: 'warning',
    why: 'A deliberate change: a string that is a `resource.Quantity` became int-or-string, so that `2` is as good as `"2"`. So did a string or number that `--quantity` names. It is an error under `--exact`.',
    fix: 'If the controller decodes the field as a plain string, use `--skip quantities` or `--exact`.',
  },
  'dead-rule-changed': {
    severity: 'warning',
    why: 'A deliberate change: a rule that rejected every value, such as `type: bool` or a pattern that RE2 cannot compile, got its evident meaning or was removed. It is an error under `--exact`.',
    fix: 'Check the new rule, or use `--exact` to go on rejecting every value.',
  },
  'dead-rule-kept': {
    severity: 'warning',
    why: 'With `--exact`, a rule that matched no value, such as `type: bool`, is written in a form that v1 accepts and that still matches none.',
    fix: 'Correct the rule before migrating, or migrate without `--exact`.',
  },
  'union-rewritten': {
    severity: 'note',
    why: 'v1 allows no `type` inside a junctor. The field is untyped, and pairs such as `minimum: 1` with `maximum: 0` reject each type that the union left out.',
    fix: 'Nothing: the bounds are exact. For a string or a whole number, `--quantity FIELD` gives int-or-string instead.',
  },
  'list-keys-dropped': {
    severity: 'warning',
    why: 'A list had `x-kubernetes-list-map-keys` with a key that was neither required nor defaulted, so servers since 1.18 rejected the v1beta1 CRD too. As a plain list it accepts and stores the same custom resources, but duplicates pass, and server-side apply replaces it whole.',
    fix: 'To keep the keys, give the optional one a default, such as `default: TCP`, before migrating.',
  },
  'pruning-enabled': {
    severity: 'warning',
    why: 'With `--prune`, undeclared fields are dropped from new custom resources, and from stored ones as they are read.',
    fix: 'Check that all your custom resources are among the samples, so that what they use is kept: export them with `kubectl get KIND --all-namespaces -o yaml`, and pass them with `--samples`.',
  },
  'pruning-held-back': {
    severity: 'note',
    why: 'With `--prune`, an object still keeps its undeclared fields, since a sample, `required`, a scale path or a column uses one.',
    fix: 'Declare the field, or fix the sample, and run with `--prune --include-v1` to prune there too.',
  },
  'marker-removed': {
    severity: 'note',
    why: 'With `--prune --include-v1`, an object that declares its fields no longer keeps others. They are dropped from stored custom resources too, as those are read.',
    fix: 'Where such fields are meant to stay, name the object with `--keep FIELD`.',
  },
  'prune-suggested': {
    severity: 'note',
    why: 'The schema was generated from Go types, so it declares all that the controller reads. Keeping undeclared fields needs `x-kubernetes-preserve-unknown-fields` on every object of the schema, under which a misspelt field passes strict validation.',
    fix: 'Run with `--prune` and your custom resources as `--samples`, now or later with `--include-v1`. Make the generator write v1.',
  },
  'v1-left-alone': {
    severity: 'note',
    isOncePerRun: true,
    why: '`--prune`, `--infer`, `--quantity`, `--pin-pruning` and your transforms apply only to CRDs that are being migrated.',
    fix: 'Add `--include-v1` to apply them to valid v1 CRDs too.',
  },
  'field-unmatched': {
    severity: 'warning',
    why: 'A field that was named with `--quantity` or `--keep` is in no CRD of the run, so the option did nothing.',
    fix: 'Correct the name. `.spec.size` is a whole path, and `size` the end of one.',
  },
  'storage-type-mismatch': {
    severity: 'warning',
    why: "The storage version's schema prunes what other versions write. Where it declares a type and the other version declares nothing, a null or an object of the wrong type is dropped. v1 cannot keep those and reject them in the storage version too.",
    fix: 'Pass custom resources of that version with `--samples` to see whether any holds such a value. If it is not served, no client can write one.',
  },
  'metadata-rule-dropped': {
    severity: 'warning',
    why: 'v1 allows rules on root metadata for `name` and `generateName` only. A rule on labels, annotations or the namespace has no v1 form.',
    fix: 'Enforce it with a ValidatingAdmissionPolicy or a webhook.',
  },
  'metadata-schema-trimmed': {
    severity: 'note',
    why: 'v1 rejects descriptions and fields other than `name` and `generateName` in the schema of root metadata. The API server checks metadata itself.',
    fix: 'Nothing. A rule that was lost with them is reported as `metadata-rule-dropped`.',
  },
  'description-dropped': {
    severity: 'note',
    why: 'v1 allows no description or title inside `allOf`, `anyOf`, `oneOf` or `not`.',
    fix: "Work the text into the field's own description if you want to keep it.",
  },
  'quantity-suggested': {
    severity: 'note',
    why: 'The field looks like a quantity, but only by its name, or a sample holds something else there, or it has an enum, format or pattern of its own. A controller that decodes a string breaks on an integer.',
    fix: 'If its Go type is `resource.Quantity`, run with `--quantity FIELD`.',
  },
  'ignored-key': {
    severity: 'warning',
    why: 'The old API server ignored an unknown, misspelt, misplaced or empty key, and a current one rejects it. Repairing it would switch on a rule that never ran.',
    fix: 'If you want the rule, add it to the v1 CRD, and check your custom resources with `crd-migrate verify --samples`.',
  },
  'keyword-respelt': {
    severity: 'note',
    why: 'Below `items` and `additionalProperties` the old API server accepted keywords in any letter case, so `maxlength` worked there. A current one does not.',
    fix: 'Nothing.',
  },
  'duplicate-key': {
    severity: 'warning',
    why: 'kubectl uses the last of two equal keys, and strict validation of raw text rejects them. A migration removes the earlier one. In an export for `impact` it is an error, since it may hide an object.',
    fix: 'Check that the last one is the one you meant.',
  },
  'ignored-document': {
    severity: 'warning',
    why: 'kubectl reads nothing between a line `...` and the next `---`. Other tools do, so the CRD was migrated all the same.',
    fix: 'Put `---` above the CRD if it is meant to be installed.',
  },
  'conflicting-fields': {
    severity: 'warning',
    why: "The CRD has a schema, subresources or columns both for all versions and on one of them, which the old API server rejected. The version's own is kept.",
    fix: 'Check that this is the one you meant.',
  },
  'generated-field-removed': {
    severity: 'note',
    why: 'A `status` block or server-set metadata makes each re-apply report a change, or fail.',
    fix: 'Nothing.',
  },
  'api-unapproved': {
    severity: 'warning',
    why: 'v1 requires the annotation `api-approved.kubernetes.io` in the groups `k8s.io` and `kubernetes.io`. It was set to `unapproved`, which the API server accepts.',
    fix: 'If the API was approved, replace the value with the URL of the review.',
  },
  'ca-placeholder-removed': {
    severity: 'note',
    why: "With kubebuilder's `caBundle: Cg==`, a current API server accepts the CRD and never establishes it.",
    fix: 'Nothing: cert-manager and other injectors add the field themselves.',
  },
  'ca-bundle-invalid': {
    severity: 'warning',
    why: 'A current API server does not establish a CRD whose `caBundle` holds no certificate.',
    fix: 'Remove the field, or make sure that it is replaced before the CRD is applied.',
  },
  'path-suspect': {
    severity: 'warning',
    why: 'A scale path or a column points at no declared field, or at one of the wrong type. Or the path of a column does not parse, which hides it and all later columns.',
    fix: 'Correct the path or declare the field.',
  },
  'too-large-for-apply': {
    severity: 'warning',
    why: 'Client-side `kubectl apply` stores the manifest in an annotation of at most 256 KiB. A schema copied to each version can cross that.',
    fix: 'Use `kubectl apply --server-side`, or `ServerSideApply=true` in Argo CD.',
  },
  'half-migrated': {
    severity: 'note',
    why: 'The CRD said v1, but a current API server rejected it. If only strict validation did, it keeps the meaning that it had without that. Otherwise, with v1beta1 fields, no structural schema or `preserveUnknownFields: true`, it was read as the v1beta1 CRD that it came from.',
    fix: 'Nothing.',
  },
  'pruning-off': {
    severity: 'warning',
    why: 'The CRD said v1, but no API server accepts it as v1, so nothing shows whether it was meant to drop undeclared fields. The repair keeps them, as v1beta1 did, since that loses no data.',
    fix: 'If the CRD was written for v1, run with `--prune`.',
  },
  'template-blocked': {
    severity: 'error',
    isFinal: true,
    why: 'No edit of the template is right for all values, as when an include prints part of the CRD. Or the template gives a current cluster no CRD, or looks one up through v1beta1.',
    fix: 'Change that line as the message says, and run again. Or render the template, migrate that, and carry the changes over.',
  },
  'template-skipped': {
    severity: 'note',
    why: 'The template already chooses between both API versions, and gives a current cluster the v1 form, so it was left alone. It is a warning where a value that is not known makes the choice.',
    fix: 'Render both forms and compare them with `crd-migrate verify`.',
  },
  'crd-reused': {
    severity: 'error',
    why: 'A template or a generator does more with this file than to print it: it adds keys, replaces text, reads fields, takes a checksum or puts it into a ConfigMap. That result would change with the migration, or break.',
    fix: 'Look at that line. If it suits the v1 CRD, run with `--allow crd-reused --no-build`.',
  },
  'helm-crd-install-hook': {
    severity: 'warning',
    why: 'Helm 3 never installs a template with the `crd-install` hook.',
    fix: "Remove the hook annotation, or move the CRD to the chart's `crds/` directory.",
  },
  'patch-blocked': {
    severity: 'error',
    isFinal: true,
    why: 'A patch, target, replacement or transformer of a kustomization cannot be made to do to the v1 CRD what it did to the old one, and to other objects what it does today. Left as it is, it fails the build or is silently skipped.',
    fix: 'Do as the message says, and run again.',
  },
  'patch-unused': {
    severity: 'warning',
    why: 'A v1beta1 patch is listed in no kustomization, and its CRD is not in the run. kubebuilder leaves such files when an API is removed.',
    fix: 'Delete it. If it is used elsewhere, run on a directory that holds its CRD too.',
  },
  'test-data-migrated': {
    severity: 'warning',
    isChore: true,
    why: 'The run changes CRDs in what looks like tests, or the manifests of past releases. A test may be about the old form, and a release should stay as it was published.',
    fix: 'Run your tests. Restore what has to stay, and leave it out with `--exclude`.',
  },
  'patch-not-verified': {
    severity: 'warning',
    impact: 'unknown',
    why: 'A kustomize patch for a CRD changed, and `verify` found no kustomization that applies it. One in another repository may.',
    fix: 'Run `kustomize build` where it is applied, on both revisions, and give the two outputs to `crd-migrate verify`.',
  },
  'crd-outside-run': {
    severity: 'error',
    why: 'A kustomization builds a v1beta1 CRD from a file that is not part of the run, such as one under `vendor`, so the result still does not install.',
    fix: 'Add that file to the paths, or update it at its source. If it is dealt with elsewhere, use `--allow crd-outside-run`.',
  },
  'unit-blocked': {
    severity: 'error',
    isFinal: true,
    why: 'A CRD, its patches and their kustomizations are written together or not at all, and another of these files is blocked.',
    fix: 'Fix the other error, which the message names.',
  },
  'patch-added': {
    severity: 'warning',
    why: 'A patch changes something that v1 spells in other places, such as a schema or whether the CRD prunes, or `namespace:` would start to reach the webhook. The operations that this takes are in a new JSON 6902 patch, which the kustomization now lists.',
    fix: 'Review the new file and commit it. To do without it, make the same change in the base CRD before migrating.',
  },
  'build-differs': {
    severity: 'error',
    isFinal: true,
    why: 'Helm or kustomize built the project before and after the migration, on a copy. The result does not build, has a CRD that a current API server rejects or that behaves differently, or changes another object.',
    fix: 'Find what makes that part of the build from the v1beta1 text, and change it, or migrate this project by hand. Run with `--no-build` only if the difference is one that you want.',
  },
  'not-built': {
    severity: 'note',
    why: 'A chart or a kustomization was not checked by its own program: that is not installed, the original does not build, or the build would need the network or a plugin. Our own model of the project was used in its place.',
    fix: 'Install the program or fetch the dependencies and run again, or build the project yourself. `--no-build` leaves out the check and this note.',
  },
  'embedded-crd': {
    severity: 'error',
    isChore: true,
    why: 'A v1beta1 CRD, which a current cluster rejects, stands where it cannot be edited safely: in a struct, in computed text, in compressed data, in an archive or in another object. In documentation it is a warning.',
    fix: 'Migrate it by hand, or pipe its YAML through `crd-migrate -`. If it is meant to stay, use `--exclude`. `--allow embedded-crd` leaves every CRD in a string or a heredoc alone.',
  },
  'packaged-crd': {
    severity: 'error',
    why: 'A packaged subchart holds a CRD that a current cluster rejects, so the chart does not install. Archives are never edited.',
    fix: 'Depend on a newer version of the subchart, or unpack it under `charts/`, delete the archive and run again.',
  },
  'old-api-call': {
    severity: 'warning',
    isChore: true,
    why: 'A file names `apiextensions` with v1beta1 nearby, as a URL, a client or a generator does. Kubernetes 1.22 removed that API. The first such line of a file is given. In a lock file it is a note about a dependency.',
    fix: 'Move it to `apiextensions.k8s.io/v1`.',
  },
  'old-field-path': {
    severity: 'warning',
    isChore: true,
    why: 'A script, a Makefile or a program reads a field of a CRD that v1 has in another place, such as `spec.version` or `spec.validation`. From the migrated CRD it gets null.',
    fix: 'Read the path that the message names. In v1, each entry of `spec.versions` has its own name, schema, subresources and columns.',
  },
  'generator-setting': {
    severity: 'warning',
    isChore: true,
    why: 'A generator is set to write v1beta1 CRDs, and its next run overwrites the migrated files.',
    fix: 'Make controller-gen write v1, then compare its output with `crd-migrate verify --against HEAD`: generated v1 CRDs prune.',
  },
  'removed-api': {
    severity: 'warning',
    isChore: true,
    why: 'Kubernetes 1.22 also removed the API version of this object, or in a stored Helm release any version did. Only CRDs are migrated.',
    fix: 'Move it to the version that the message names. `kubectl convert` helps with most kinds.',
  },
} as const satisfies Record<string, Explanation> & Record<ReportCode, Explanation>;

export type Code = keyof typeof CODES;

export function isCode(code: string): code is Code {
  return Object.hasOwn(CODES, code);
}

/** Undefined for a code of the user's own. */
export function explanationOf(code: string): Explanation | undefined {
  return isCode(code) ? CODES[code] : undefined;
}
