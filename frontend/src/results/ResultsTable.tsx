import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

import type { ResultRow } from "../api/client";
import { DataTable } from "../table/DataTable";
import { Loaded } from "../ui/states";
import { fails } from "../vocabulary";
import { resultColumns } from "./columns";

interface ResultsTableProps {
  name: string;
  file?: string;
  query: UseQueryResult<ResultRow[]>;
  empty: ReactNode;
  columns?: typeof resultColumns;
}

export function ResultsTable({ query, columns = resultColumns, ...table }: ResultsTableProps) {
  return (
    <Loaded query={query}>
      {(rows) => (
        <DataTable
          {...table}
          rows={rows}
          columns={columns}
          rowKey={(row) => row.entry}
          rowClass={(row) => (fails(row) ? "broken" : undefined)}
          pageSize={50}
        />
      )}
    </Loaded>
  );
}
