import { isDeepStrictEqual } from 'node:util';
import { deleteCrd, inGroup, install, request, servers } from './client.js';
import { liveObject, upgrade } from './objects.js';

let groups = 0;

/**
 * Of these findings, each with its two v1 CRDs, those whose requests the API server answers alike in a cluster that keeps
 * the first CRD and in one that is upgraded.
 */
export async function notShown(cases) {
  const twinsOf = new Map(cases.map(({ crds }) => [crds, undefined]));
  const all = cases.map((each, index) => {
    const { witness, requests = [{ verb: 'create', version: witness.apiVersion.split('/')[1], body: witness }] } =
      each.finding;
    // Two counterexamples of one name need a namespace each, or else a CRD each.
    const twins =
      twinsOf.get(each.crds) ??
      ['kept', 'upgraded'].map((fate) => inGroup(each.crds[0], `${fate}${groups++}.witness.test`));
    const namespace = each.crds[0].spec.scope === 'Cluster' ? undefined : `n${index}`;
    if (namespace) twinsOf.set(each.crds, twins);
    const live = twins.map((twin) => liveObject(twin, witness.metadata.name, { namespace }));
    return { ...each, requests, twins, live };
  });
  const play = ({ live, requests }, isEarly) =>
    Promise.all(
      live.map(async (send) => {
        let answer;
        for (const step of requests.filter(({ beforeUpgrade = false }) => beforeUpgrade === isEarly))
          answer = await send(step);
        return answer;
      }),
    );

  const installed = [...new Map(all.map(({ twins, crds }) => [twins, crds]))];
  for (const index of cases.keys())
    await request(servers.new, 'POST', '/api/v1/namespaces', { metadata: { name: `n${index}` } });
  await install(...installed.flatMap(([twins]) => twins));
  const early = await Promise.all(all.map((each) => play(each, true)));
  await upgrade(...installed.map(([twins, crds]) => inGroup(crds[1], twins[1].spec.group)));
  const late = await Promise.all(all.map((each) => play(each, false)));
  for (const twin of installed.flatMap(([twins]) => twins)) await deleteCrd(twin);
  return cases.filter((_each, index) => early[index].includes('refused') || isDeepStrictEqual(...late[index]));
}
