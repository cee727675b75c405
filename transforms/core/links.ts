// Where Kubernetes states the rules behind the built-in transforms.

const DOCS = 'https://kubernetes.io/docs';
const CRD_GUIDE = `${DOCS}/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/`;
const SOURCE = 'https://github.com/kubernetes/apiextensions-apiserver/blob/master/pkg';

export const LINKS = {
  deprecationGuide: `${DOCS}/reference/using-api/deprecation-guide/#customresourcedefinition-v122`,
  fieldValidation: `${DOCS}/reference/using-api/api-concepts/#field-validation`,
  structuralSchema: `${CRD_GUIDE}#specifying-a-structural-schema`,
  fieldPruning: `${CRD_GUIDE}#field-pruning`,
  controllingPruning: `${CRD_GUIDE}#controlling-pruning`,
  intOrString: `${CRD_GUIDE}#intorstring`,
  nullable: `${CRD_GUIDE}#defaulting-and-nullable`,
  storedVersions: `${DOCS}/tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/#writing-reading-and-updating-versioned-customresourcedefinition-objects`,
  validationSource: `${SOURCE}/apis/apiextensions/validation/validation.go`,
  strategySource: `${SOURCE}/registry/customresourcedefinition/strategy.go`,
};
