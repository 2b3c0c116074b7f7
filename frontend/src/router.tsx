import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
  Link,
  retainSearchParams,
  type RouteComponent,
} from "@tanstack/react-router";

import { BisectionsPage } from "./bisect/Bisections";
import { ComparePage } from "./compare/ComparePage";
import { OverviewPage } from "./overview/OverviewPage";
import { PullsPage } from "./pulls/PullList";
import { RunPage } from "./runs/RunPage";
import { RunsPage } from "./runs/RunsPage";
import { Shell } from "./shell/Shell";
import { Page } from "./ui/layout";
import { Empty, Failure, Loading } from "./ui/states";
import { parseSearch, type Search, stringifySearch } from "./url";

const root = createRootRoute({
  component: Shell,
  validateSearch: (search) => search as Search,
  search: { middlewares: [retainSearchParams<Search>(["project"])] },
});

const page = <Path extends string>(path: Path, component: RouteComponent) =>
  createRoute({ getParentRoute: () => root, path, component });

export const router = createRouter({
  routeTree: root.addChildren([
    page("/", OverviewPage),
    page(
      "/history",
      lazyRouteComponent(() => import("./history/HistoryPage"), "HistoryPage"),
    ),
    page(
      "/strategies",
      lazyRouteComponent(() => import("./strategies/StrategiesPage"), "StrategiesPage"),
    ),
    page("/compare", ComparePage),
    page(
      "/farm",
      lazyRouteComponent(() => import("./farm/FarmPage"), "FarmPage"),
    ),
    page(
      "/literature",
      lazyRouteComponent(() => import("./literature/LiteraturePage"), "LiteraturePage"),
    ),
    page(
      "/results/$entry",
      lazyRouteComponent(() => import("./results/ResultPage"), "ResultPage"),
    ),
    page(
      "/why/$base/$head",
      lazyRouteComponent(() => import("./why/WhyPage"), "WhyPage"),
    ),
    page("/runs", RunsPage),
    page("/runs/$run", RunPage),
    page("/pulls", PullsPage),
    page(
      "/pulls/$number",
      lazyRouteComponent(() => import("./pulls/PullPage"), "PullPage"),
    ),
    page("/bisections", BisectionsPage),
    page(
      "/bisections/$bisection",
      lazyRouteComponent(() => import("./bisect/BisectionPage"), "BisectionPage"),
    ),
    page(
      "/projects",
      lazyRouteComponent(() => import("./projects/ProjectsPage"), "ProjectsPage"),
    ),
  ]),
  parseSearch,
  stringifySearch,
  scrollRestoration: true,
  defaultPendingComponent: Loading,
  defaultErrorComponent: ({ error }) => (
    <Failure error={new Error(String(error))} retry={() => location.reload()} />
  ),
  defaultNotFoundComponent: () => (
    <Page title="Not found">
      <Empty title="There is no such page">
        <Link to="/">Go to the overview</Link>.
      </Empty>
    </Page>
  ),
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
