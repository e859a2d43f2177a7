// Where an object names another, a config file may have written the other in place instead.
import type { MappingReference, MappingSide, ScopeFields, ScopeReference, WarehouseReference } from "../api/types";

export function warehouseLabel(warehouse: WarehouseReference = "") {
  return typeof warehouse === "string" ? warehouse : warehouse.location;
}

export function namespaceOf(scope: ScopeFields) {
  return [scope.namespace].flat().join(".");
}

export function scopeLabel(scope: ScopeReference) {
  return typeof scope === "string" ? scope : `${namespaceOf(scope)}: ${scope.table ?? scope.pattern}`;
}

export function sideLabel(side: MappingSide) {
  return [warehouseLabel(side.warehouse), side.path].filter(Boolean).join("/");
}

export function mappingLabel(mapping: MappingReference) {
  return typeof mapping === "string" ? mapping : `${sideLabel(mapping.source)} → ${sideLabel(mapping.target)}`;
}
